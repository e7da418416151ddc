"""What the window is made of. Each entry is "module:name", and is imported only when it is needed."""

TABS: dict[str, str] = {
    "Inspect": "gui.inspect.tab:InspectTab",
    "Vocabulary": "gui.vocabulary.tab:VocabularyTab",
}
"""Each `Tab` class by its title, in order. A tab is built when it is first shown."""

ACTION_PROVIDERS: tuple[str, ...] = ("gui.export.actions:actions",)
"""Functions from `(state, window)` to the `Action`s that are live whichever tab is in front."""
