"""What the window is made of. Each entry is "module:name", and is imported only when it is needed."""

TABS: dict[str, str] = {
    "Inspect": "gui.inspect.tab:InspectTab",
    "Vocabulary": "gui.vocabulary.tab:VocabularyTab",
    "Compare": "gui.compare.tab:CompareTab",
    "Corpus": "gui.corpus.tab:CorpusTab",
    "Check": "gui.check.tab:CheckTab",
}
"""Each `Tab` class by its title, in order. A tab is built when it is first shown."""

ACTION_PROVIDERS: tuple[str, ...] = (
    "gui.export.actions:actions",
    "gui.compare.actions:actions",
)
"""Functions from `(state, window)` to the `Action`s that are live whichever tab is in front."""

INPUT_PANELS: dict[str, str] = {
    "Text": "gui.inspect.text_panel:TextPanel",
    "Chat": "gui.chat.panel:ChatPanel",
    "Ids": "gui.ids.panel:IdsPanel",
    "Batch": "gui.batch.panel:BatchPanel",
}
"""Each `InputPanel` class of the Inspect tab by its title, in order."""

FILE_CLAIMS: dict[str, str] = {
    "Chat": "engine.chat.records:is_for_chat",
    "Ids": "engine.pasted.files:holds_ids",
}
"""By a panel's title, a function from a `Path` to whether that file is the panel's. They are asked in order,
in a worker, about each opened file that is no tokenizer. A file that none claims is read as text."""

DETAIL_SECTIONS: dict[str, str] = {
    "Characters": "gui.inspect.characters:CharacterSection",
    "Why this split?": "gui.explain.section:SplitSection",
}
"""Each `DetailSection` class by its title, in order."""
