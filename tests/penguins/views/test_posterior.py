import re

from tests.support.penguins import PenguinsDriver, encode_csv, generate_frame


def test_render_posterior_warnings_ignores_class_with_zero_prior():
    url_query = "bird=flipper_length:190,bill_length:55"
    assert "unlike every" not in PenguinsDriver(url_query).get_text("posterior-warnings")
    driver = PenguinsDriver(f"{url_query}&priors=custom&weights=1,0,1")
    assert "unlike every species that has a prior" in driver.get_text("posterior-warnings")


def test_render_posterior_sorts_many_classes_by_posterior():
    frame = generate_frame(110, classes=tuple("kjihgfedcba"))
    markup = PenguinsDriver().upload_file(encode_csv(frame)).slots["posterior"]
    lengths = [float(length) for length in re.findall(r"--bar-length:([\d.]+)", markup)]
    assert len(lengths) == 11
    assert lengths == sorted(lengths, reverse=True)
