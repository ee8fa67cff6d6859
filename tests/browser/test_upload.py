import csv
import io
import re

import numpy as np
import pytest
from playwright.sync_api import expect
from sklearn.naive_bayes import GaussianNB

from tests.support.browser_page import click_button, download_file, wait_for_streamlit
from tests.support.browser_penguins import TREES_CSV, choose_file, get_predicted_class, upload_table
from tests.support.server import AppServer


def open_upload_panel(open_page, url="/penguins"):
    page = open_page(url)
    click_button(page, "Your own table")
    return page


def test_upload_semicolon_file_with_decimal_commas_and_markup_names(open_page):
    names = ["=1+1", "<b>猫</b> $x$", "[a](www.b.c) :smile:"]
    y = np.arange(60) % 3
    X = (np.random.default_rng(0).normal(size=(60, 2)) + y[:, None]).round(2)
    rows = [
        [f"{i + 1:03}", *(str(v).replace(".", ",") for v in X[i]), names[y[i]] if i < 57 else ""]
        for i in range(60)
    ]
    header = ["id", "Größe *x*", "<i>重量</i>", "Art"]
    page = open_upload_panel(open_page)
    choose_file(page, "tiere.dat", "\r\n".join(map(";".join, [header, *rows])).encode("utf-16"))
    expect(page.get_by_label("Rows with no label").locator("tbody tr")).to_have_count(3)
    for name in names:
        expect(page.get_by_test_id("posterior")).to_contain_text(name)
    expect(page.get_by_text("Step 1: Größe *x*")).to_be_visible()

    text = download_file(page, "Download the table with predictions").read_text("utf-8-sig")
    saved_rows = list(csv.reader(io.StringIO(text), delimiter=";"))
    assert [row[:3] for row in saved_rows] == [row[:3] for row in [header, *rows]]
    assert not any(cell.startswith("=") for row in saved_rows for cell in row)
    expected = GaussianNB(var_smoothing=0).fit(X[:57], y[:57]).predict_proba(X)
    columns = [next(j for j, title in enumerate(saved_rows[0]) if name in title) for name in names]
    actual = [[float(row[j].replace(",", ".")) for j in columns] for row in saved_rows[1:]]
    assert np.array(actual) == pytest.approx(expected, abs=1e-5)

    click_button(page, "Data")
    expect(page.get_by_role("img", name="Scatter plot")).to_contain_text("<i>重量</i>")
    page.get_by_role("link", name="Playground", exact=True).click()
    expect(page.get_by_test_id("case-label")).to_be_visible()
    page.get_by_role("link", name="Penguins").click()
    expect(page.get_by_label("Fitted means")).to_contain_text("猫")
    page.reload()
    expect(page.get_by_label("Fitted means")).to_contain_text("猫")
    assert "?" not in page.url

    expect(open_upload_panel(open_page, page.url).get_by_text("Choose a file")).to_be_visible()


def test_table_preview_is_open_only_until_target_is_chosen(open_page):
    rows = (f"{'pq'[i % 2]},{i}.5,{i * i % 7}.5,{'yn'[i // 4]}" for i in range(8))
    page = open_upload_panel(open_page)
    choose_file(page, "wards.csv", "\n".join(["ward,x,z,smoker", *rows]).encode())
    expect(page.get_by_label("The first rows")).to_be_visible()
    click_button(page, "smoker")
    expect(page.get_by_text("Predicting smoker from x and z.")).to_be_visible()
    expect(page.get_by_label("The first rows")).to_be_hidden()


def test_upload_rejection_and_expiry_keep_settings(open_page, tmp_path):
    with AppServer(variables={"BAYES_TABLE_MEMORY": "68"}) as server:
        page = open_upload_panel(open_page, f"{server.url}/penguins")
        choose_file(page, "trees.csv", TREES_CSV)
        click_button(page, "QDA")
        page.get_by_role("checkbox", name="age").click()
        expect(page.get_by_text("Predicting kind from girth.")).to_be_visible()

        route_names = []
        page.on("request", lambda request: route_names.append(request.url.rpartition("/")[2]))
        for megabytes, message in (5, "The server is full"), (26, "over 25 MB"):
            # Playwright takes seconds to transfer a buffer of this size, but not a path.
            (path := tmp_path / f"{megabytes}.csv").write_bytes(bytes(megabytes << 20))
            page.locator("input[type=file]").set_input_files(path)
            expect(page.get_by_text(message)).to_be_visible()
        assert "table" not in route_names
        expect(get_predicted_class(page)).to_contain_text("oak")

        server.restart()
        page.evaluate("dispatchEvent(new Event('online'))")
        expect(page.get_by_text("The server no longer has trees.csv")).to_be_visible()
        choose_file(page, "trees.csv", TREES_CSV)
        expect(page.get_by_text("Predicting kind from girth.")).to_be_visible()
        expect(page.get_by_text("different for each class")).to_be_visible()
        click_button(page, "Remove")
        expect(page.get_by_text("Choose a table with")).to_be_visible()
        assert "Traceback" not in server.read_log()


def test_keep_alive_continues_on_playground(open_page):
    script = "const repeat = setInterval; setInterval = (f, ms) => repeat(f, Math.min(ms, 300))"
    page = open_page("/penguins", set_up=lambda page: page.add_init_script(script))
    upload_table(page)
    page.get_by_role("link", name="Open this pair").click()
    expect(page.get_by_test_id("case-label")).to_be_visible()
    assert not re.search("oak|elm|girth", page.url)
    response = page.wait_for_event("response", lambda response: response.url.endswith("table/keep"))
    assert response.status == 204


def test_new_url_in_same_tab_shows_penguins_and_keeps_upload(open_page, server):
    page = open_upload_panel(open_page)
    choose_file(page, "trees.csv", TREES_CSV)
    expect(get_predicted_class(page)).to_contain_text("oak")
    page.goto(f"{server.url}/penguins?bird=flipper_length:193")
    expect(get_predicted_class(page)).to_contain_text("Adelie")
    click_button(page, "Your own table")
    expect(get_predicted_class(page)).to_contain_text("oak")


@pytest.mark.parametrize("use_uploaded_table", [False, True])
def test_present_mode_fits_compare_tab_on_projector(open_page, use_uploaded_table):
    page = open_page("/penguins")
    if use_uploaded_table:
        upload_table(page)
    for name in ("Compare", "Present"):
        click_button(page, name)
    wait_for_streamlit(page)
    expect(page.get_by_test_id("stSidebar")).to_be_hidden()
    accuracy = page.get_by_label("Accuracy")
    expect(accuracy.locator("tbody tr")).to_have_count(4)
    maps = page.locator(".be-card-row .be-svg-plot").all()
    for part in (accuracy, page.get_by_label("Confusion matrix"), *maps):
        expect(part).to_be_in_viewport(ratio=0.999)
    legend = page.locator(".be-legend-row").bounding_box()
    assert len(maps) == 3
    for box in (part.bounding_box() for part in maps):
        assert 200 < box["height"] <= legend["y"] - box["y"]


def test_long_class_names_hide_no_confusion_matrix_column(open_page):
    page = open_page("/penguins")
    click_button(page, "Your own table")
    rows = (f"{i}.5,{i % 7},Patients with diabetes of type {i % 4} treated" for i in range(40))
    choose_file(page, "patients.csv", "\n".join(["x,z,class", *rows]).encode())
    for name in ("Compare", "Present"):
        click_button(page, name)
    wait_for_streamlit(page)
    expect(page.get_by_test_id("stSidebar")).to_be_hidden()
    last = page.get_by_label("Confusion matrix").locator("tbody tr:last-child > :last-child")
    expect(last).to_be_in_viewport(ratio=0.999)


def test_back_keeps_uploaded_table_and_remove_frees_it(open_page, server):
    page = open_page("/penguins")
    click_button(page, "Compare")
    page.wait_for_url("**tab=compare")
    click_button(page, "Your own table")
    for name in "trees.csv", "fixed.csv":
        choose_file(page, name, TREES_CSV)
        expect(page.get_by_text(f"Read from {name}")).to_be_visible()
    click_button(page, "QDA")
    expect(page.get_by_text("different for each class")).to_be_visible()
    page.go_back()
    expect(get_predicted_class(page)).to_contain_text("Chinstrap")
    click_button(page, "Your own table")
    expect(page.get_by_text("Read from fixed.csv")).to_be_visible()
    expect(page.get_by_text("different for each class")).to_be_visible()

    with page.expect_response("**/table/remove") as removal:
        click_button(page, "Remove")
    token = removal.value.request.post_data
    assert page.request.post(f"{server.url}/stage/table/keep", data=token).status == 410


def test_second_file_survives_reload_and_threshold_moves_its_matrix(open_page):
    page = open_page("/penguins")
    upload_table(page)
    click_button(page, "Compare")
    page.get_by_label("Test on").select_option("A second file")
    content = b"age,girth,kind\n2.5,3.5,oak\n2.5,13.7,elm\n2.5,13.7,elm\n"
    file = {"name": "new.csv", "mimeType": "text/csv", "buffer": content}
    page.get_by_label("Choose the test file").set_input_files(file)
    expect(page.get_by_text("Tested on new.csv")).to_be_visible()
    page.reload()
    cells = page.get_by_label("Confusion matrix").locator("td")
    expect(cells).to_have_text(["2", "0", "0", "1"])
    page.get_by_label("Threshold", exact=True).fill("0.01")
    expect(cells).to_have_text(["0", "2", "0", "1"])
    lines = download_file(page, "Download its predictions").read_text().splitlines()
    assert [line.split(",")[3] for line in lines[1:]] == ["oak"] * 3
    wait_for_streamlit(page)  # mounting moves the elements, which clears the selection
    page.get_by_role("button", name="Copy").first.click()
    assert page.evaluate("String(getSelection())") == page.locator("code").first.inner_text()
    with page.expect_request("**/stage/table/remove"):
        click_button(page, "Remove it")
    expect(page.get_by_text("The scores below are leave-one-out")).to_be_visible()
