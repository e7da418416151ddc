from PySide6.QtGui import QKeySequence, QPalette, QTextDocument

from gui.theme import dark_palette, theme_of
from gui.widgets import plain
from gui.widgets.banner import Banner, Message


def test_a_tooltip_reads_as_its_text():
    document = QTextDocument()
    document.setHtml(plain.tooltip("<s>  &amp;\n<b>"))
    assert document.toPlainText() == "<s>  &amp;\n<b>"


def test_a_caption_has_no_mnemonic():
    assert QKeySequence.mnemonic(plain.caption("a&b")).isEmpty()


def test_a_muted_label_follows_the_colours_of_the_app(qapp, qtbot):
    qtbot.addWidget(label := plain.label("Quiet", muted=True))
    for palette in dark_palette(), QPalette():
        qapp.setPalette(palette)
        qapp.processEvents()
        assert label.palette().windowText().color() == theme_of(qapp.palette()).faint


def test_a_banner_turns_to_what_is_new_and_otherwise_keeps_its_page():
    banner, first, second = Banner("Test"), Message("first"), Message("second")
    banner.show_messages([first])
    for _ in range(2):
        banner.show_messages([first, second])
        assert banner.message is second
    banner.show_messages([])
    assert banner.isHidden()
