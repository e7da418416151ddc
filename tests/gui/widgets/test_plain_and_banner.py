from PySide6.QtGui import QKeySequence, QTextDocument

from gui.widgets import plain
from gui.widgets.banner import Banner, Message


def test_a_tooltip_reads_as_its_text():
    document = QTextDocument()
    document.setHtml(plain.tooltip("<s>  &amp;\n<b>"))
    assert document.toPlainText() == "<s>  &amp;\n<b>"


def test_a_caption_has_no_mnemonic():
    assert QKeySequence.mnemonic(plain.caption("a&b")).isEmpty()


def test_a_banner_turns_to_what_is_new_and_otherwise_keeps_its_page():
    banner, first, second = Banner("Test"), Message("first"), Message("second")
    banner.show_messages([first])
    for _ in range(2):
        banner.show_messages([first, second])
        assert banner.message is second
    banner.show_messages([])
    assert banner.isHidden()
