"""Drives the penguins page without a browser, and generates tables to upload to it."""

import io
import json
import re
from contextlib import ExitStack
from html import unescape

import numpy as np
import pandas as pd

from bayes_ui.framework.actions import serialize_action
from bayes_ui.framework.protocol import ClientState, RenderRequest, ServerRequiredError
from bayes_ui.framework.reducer import reduce_request, serialize_reply
from bayes_ui.framework.validation import parse_json_record
from bayes_ui.host.analysis.page import ServerPenguinsPage
from bayes_ui.host.uploads.predictions import stream_predictions
from bayes_ui.host.uploads.store import UploadStore, estimate_peak_bytes
from bayes_ui.penguins.actions import (
    FinishUpload,
    SelectDataSource,
    SetClassWeight,
    SetFeatureEnabled,
)
from bayes_ui.penguins.evaluation_actions import SelectHoldoutMode
from bayes_ui.penguins.model_snapshot import SerializedModel, decode_snapshot
from bayes_ui.penguins.page import PenguinsPage

TABS = "data", "naive", "compare", "classify"  # a loop over these ends on the default tab
# The feature z is constant in class a.
SINGULAR_CSV = "x,z,class / 1,0,a / 2,0,a / 3,0,a / 7,1,b / 8,4,b / 9,2,b"


def generate_frame(row_count=60, feature_count=3, classes=("a", "b", "c"), name_format="x{}"):
    """Return seeded features, followed by two possible class columns: "site" and "label"."""
    codes = np.arange(row_count) % len(classes)
    X = np.random.default_rng(feature_count).normal(size=(row_count, feature_count))
    names = [name_format.format(index) for index in range(feature_count)]
    frame = pd.DataFrame((X + codes[:, None]).round(3), columns=names)
    sites = np.where(np.arange(row_count) < row_count / 2, "a", "b")
    return frame.assign(site=sites, label=np.array(classes)[codes])


def encode_csv(frame):
    return frame.to_csv(index=False).encode()


def extract_text(markup):
    return " ".join(unescape(re.sub(r"<[^>]*>", " ", markup)).split())


def _send_request(page, request_json):
    request = parse_json_record(request_json, RenderRequest)
    return json.loads(serialize_reply(reduce_request(page, request)))


class PenguinsDriver:
    """Stores what a browser does: the fields of `ClientState`, and the markup of each slot."""

    def __init__(self, url_query="", use_worker=False):
        self.store = UploadStore(400 << 20)
        self.page, self.use_worker = ServerPenguinsPage(self.store), use_worker
        vars(self).update(vars(ClientState(url_query=url_query)))
        self.static_content_hash, self.serialized_model, self.slots = "", "", {}
        self.dispatch()

    def build_request(self, *actions, preview_action=None, max_step_count=0):
        names = *vars(ClientState()), "static_content_hash", "serialized_model"
        request = {
            "page": "penguins",
            "requested_parts": ["details"],
            "max_step_count": max_step_count,
            "actions": [serialize_action(action) for action in actions],
            "preview_action": preview_action and serialize_action(preview_action),
        }
        return json.dumps(request | {name: getattr(self, name) for name in names})

    def send_to_server(self, request_json):
        return _send_request(self.page, request_json)

    def send_to_worker(self, request_json):
        """Return None if the worker defers to the server."""
        try:
            return _send_request(PenguinsPage(), request_json)
        except ServerRequiredError:
            return None

    def dispatch(self, *actions, preview_action=None):
        """Send a request and any follow-up. Return the last action's file, if it has one."""
        request_json = self.build_request(*actions, preview_action=preview_action)
        worker_reply = self.send_to_worker(request_json) if self.use_worker else None
        self.renderer = "worker" if worker_reply else "server"
        file = self.apply_reply(worker_reply or self.send_to_server(request_json))
        if self.render_result["is_incomplete"] and not preview_action:
            self.apply_reply(self.send_to_server(self.build_request(max_step_count=1)))
        return file

    def apply_reply(self, reply):
        self.render_result, action_results = reply["render_result"], reply["action_results"]
        self.slots |= self.render_result["slots"]
        self.static_content_hash = self.render_result["static_content_hash"]
        self.serialized_model = self.render_result["serialized_model"] or self.serialized_model
        for result in action_results:
            for field_name in "upload_token", "test_file_token":
                if (token := getattr(self, field_name)) != result["state"][field_name]:
                    self.store.remove_upload(token)
            vars(self).update(result["state"])
        return action_results[-1]["file"] if action_results else None

    def upload_file(self, content, name="table.csv"):
        """`content` is bytes, or text with " / " between its lines."""
        content = content.replace(" / ", "\n").encode() if isinstance(content, str) else content
        token = self.store.add_upload(content, estimate_peak_bytes(content), self.upload_token)
        self.dispatch(SelectDataSource(True), FinishUpload(name, token))
        return self

    def upload_test_file(self, content, name="test.csv"):
        token = self.store.add_upload(content, estimate_peak_bytes(content), self.test_file_token)
        self.dispatch(SelectHoldoutMode("file"), FinishUpload(name, token, is_test_file=True))
        return self

    def get_error_counts(self, row_set):
        """Return Compare's count of misclassified rows, by model."""
        pattern = (
            f'data-model="(\\w+)"(?:(?!</tr>).)*data-score="{row_set}" data-error-count="(\\d+)"'
        )
        return {model: int(count) for model, count in re.findall(pattern, self.markup)}

    def download_predictions(self, is_test_file=False):
        with ExitStack() as reservation:
            content = b"".join(
                stream_predictions(self.store, self.state, reservation, is_test_file)
            )
        return pd.read_csv(io.BytesIO(content))

    @property
    def state(self):
        return self.page.parse_state(parse_json_record(self.build_request(), RenderRequest))[0]

    @property
    def snapshot(self):
        return decode_snapshot(SerializedModel.from_json(self.serialized_model).encoded_snapshot)

    @property
    def markup(self):
        return "".join(self.slots.values())

    def get_text(self, *slot_names):
        """Return the text of these slots, or of all slots."""
        return extract_text(" ".join(self.slots[name] for name in slot_names or self.slots))

    def get_menu_options(self, label):
        """Return a menu's values, by caption."""
        menu = re.search(f'<select[^>]*aria-label="{label}">(.*?)</select>', self.markup)[1]
        options = re.findall('<option value="([^"]*)"[^>]*>([^<]*)', menu)
        return {unescape(caption): unescape(value) for value, caption in options}

    def list_feature_keys(self):
        """Return the keys of the sidebar's feature checkboxes."""
        return self._list_sidebar_keys(SetFeatureEnabled)

    def list_weight_keys(self):
        """Return the class keys of the sidebar's weight fields."""
        return self._list_sidebar_keys(SetClassWeight)

    def _list_sidebar_keys(self, action_class):
        pattern = rf'"type":"{action_class.action_type}","\w+_key":"(\w+)"'
        return re.findall(pattern, self.slots["settings"])

    def list_figure_names(self):
        names = re.findall('"figure":"([^"]*)","format":"svg"', self.markup)
        if "map" in self.render_result["modes"]:
            names += "map", "posterior"  # their download menus are in the static markup
        return list(dict.fromkeys(names))
