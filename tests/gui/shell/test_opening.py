def test_dropping_a_crlf_file_keeps_its_carriage_returns(window, drop, tmp_path):
    (path := tmp_path / "a.txt").write_bytes(b"one\r\ntwo\r\n")
    drop(path)
    assert window.state.encoding.source == b"one\r\ntwo\r\n"
