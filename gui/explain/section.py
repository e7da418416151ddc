"""The section itself: it asks the engine about the selection, and lays the answer out."""

from functools import partial

from engine import Encoding, InspectorError
from engine.display import look_of
from engine.explain import Explanation, StageName, explain, explain_dropped
from gui.explain.stages import StageRow
from gui.explain.tree import StepTree
from gui.parts import DetailSection
from gui.state import State
from gui.widgets import layouts, plain

LANE = "explain"


class SplitSection(DetailSection):
    explains_dropped_text = True

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.rows = {name: StageRow() for name in StageName}
        self.tree = StepTree()
        self.remarks, self.method, self.reason = (plain.label(wrap=True, selectable=True) for _ in range(3))
        self._parts = (*self.rows.values(), self.remarks, self.method, self.reason, self.tree)
        layouts.column(*self._parts, on=self)
        self.tree.selectionModel().currentChanged.connect(self._show_reason)
        state.encoding_changed.connect(self._forget)
        self._forget()

    def show_selection(self) -> None:
        state, tokenizer, encoding = self.state, self.state.tokenizer, self.state.encoding
        # The tokens on screen may still be those of the tokenizer before.
        if not tokenizer or encoding is None or encoding.vocabulary is not tokenizer.vocabulary:
            self._forget()
            return
        if state.selection:
            work = partial(explain, tokenizer, encoding, state.selection)
        else:
            work = partial(explain_dropped, tokenizer, encoding, state.selected_bytes)
        # What is shown stays for the few milliseconds that this takes, so that the panel does not jump.
        state.workers.run(LANE, work, partial(self._show, encoding), failed=self._show_failure)

    def _forget(self) -> None:
        self.state.workers.cancel(LANE)
        for part in self._parts:
            part.hide()

    def _show_failure(self, error: InspectorError) -> None:
        self._forget()
        plain.say_or_hide(self.remarks, str(error))

    def _show(self, encoding: Encoding, explanation: Explanation) -> None:
        tokens, selection = explanation.tokens, self.state.selection
        stages = {stage.name: stage for stage in explanation.stages}
        for name, row in self.rows.items():
            row.setVisible(name in stages)
            if name is StageName.PIECES:
                marked = range(selection.start - tokens.start, selection.stop - tokens.start)
                row.show_stage(stages[name], [(look_of(encoding, index), index) for index in tokens], marked)
            elif name in stages:
                row.show_stage(stages[name])
        plain.say_or_hide(self.remarks, "\n".join(explanation.remarks))
        plain.say_or_hide(self.method, explanation.method)
        self.tree.setVisible(bool(explanation.accounts))
        self.tree.show_accounts(explanation.accounts, selection)
        self._show_reason()

    def _show_reason(self) -> None:
        plain.say_or_hide(self.reason, self.tree.reason)
