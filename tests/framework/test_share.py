from bayes_ui.framework.share import build_public_url, is_local_url, render_share_dialog


def test_build_public_url_strips_cloud_prefix():
    assert build_public_url("https://a.example/~/+/penguins", "tab=data") == (
        "https://a.example/penguins?tab=data"
    )
    assert build_public_url("https://a.example", "p1=0.2") == "https://a.example/?p1=0.2"


def test_is_local_url():
    hosts = ["localhost:8501", "127.0.0.1", "[::1]:80", "0.0.0.0", "192.0.2.7", "a.example"]
    assert [is_local_url(f"http://{host}/") for host in hosts] == [True] * 4 + [False] * 2


def test_render_share_dialog_with_url_too_long_for_qr_code():
    dialog = render_share_dialog("https://a.example/", "xname=" + "x" * 3000)
    assert "too long for a QR code" in dialog
    assert "<img" not in dialog
