import pytest

from bayes_ui.framework.protocol import RenderRequest
from bayes_ui.framework.validation import InvalidRequestError, parse_json_record


@pytest.mark.parametrize("text", ["", "[]", "{", '{"page": 1}', '{"page": "playground", "x": 1}'])
def test_parse_json_record_rejects_malformed_request(text):
    with pytest.raises(InvalidRequestError):
        parse_json_record(text, RenderRequest)
