from tests.support.penguins import PenguinsDriver


def test_select_columns_without_numeric_column():
    driver = PenguinsDriver().upload_file("debt,default / 7%,no / 8%,no / 31%,yes / 35%,yes")
    assert "signs such as $ and %" in driver.get_text("fit-message")
