"""Keys for an uploaded table's columns and classes, and how settings follow them to a new file.

Settings store keys rather than names, so that no name can make the state large. A setting whose
column is absent from the current file is kept, and applies again when the column returns.
"""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import NamedTuple

from bayes_ui.penguins.state import Keys, PenguinsState, UploadState, compute_digest

MAX_ABSENT_KEYS = 300  # per setting, so that the state cannot grow without limit


class ColumnKey(NamedTuple):
    name_digest: str  # empty if the table has no header
    column_index: str
    column_count: str
    row_count: str


def create_column_keys(names: list[str], has_header: bool, row_count: int) -> Keys:
    return tuple(
        f"{compute_digest(name)[:10] if has_header else ''}_{index}_{len(names)}_{row_count}"
        for index, name in enumerate(names)
    )


def create_class_key(column_key: str, label: str) -> str:
    """Include the column, so that two class columns with the same labels share no weights."""
    return f"{column_key}_{compute_digest(label)[:10]}"


def rebind_settings(
    state: PenguinsState, previous: UploadState, column_keys: Keys
) -> PenguinsState:
    """Point the settings that were made for the `previous` file at `column_keys`."""
    upload, settings = state.upload, state.upload_settings
    matcher = _ColumnMatcher(
        column_keys,
        is_same_content=(upload.token, upload.sheet) == (previous.token, previous.sheet),
        is_same_name=(upload.file_name, upload.sheet) == (previous.file_name, previous.sheet),
    )

    def rebind_key(key: str) -> str:
        return matcher.find_key(key) or key

    def rebind_keys(keys: Keys) -> Keys:
        return tuple(key for key, _ in matcher.rebind_items(dict.fromkeys(keys).items()))

    upload = replace(
        upload,
        target=rebind_key(upload.target),
        feature_choices=matcher.rebind_items(upload.feature_choices),
    )
    settings = replace(
        settings,
        custom_weights=matcher.rebind_items(settings.custom_weights),
        observation=matcher.rebind_items(settings.observation),
        preferred_axis_keys=rebind_keys(settings.preferred_axis_keys),
        export_class_keys=rebind_keys(settings.export_class_keys),
        holdout_column_key=rebind_key(settings.holdout_column_key),
        covariance_class_key=rebind_key(settings.covariance_class_key),
    )
    drafts = []
    for field_name, text in state.drafts:
        prefix, hyphen, key = field_name.partition("-")
        drafts.append((prefix + hyphen + rebind_key(key), text))
    return replace(
        state,
        upload=upload,
        upload_settings=settings,
        cleared_feature_keys=rebind_keys(state.cleared_feature_keys),
        drafts=tuple(drafts),
    )


class _ColumnMatcher:
    def __init__(self, column_keys: Keys, is_same_content: bool, is_same_name: bool) -> None:
        self.is_same_content, self.is_same_name = is_same_content, is_same_name
        columns = [ColumnKey(*key.split("_")) for key in column_keys]
        self.by_name: Mapping[str, ColumnKey] = {c.name_digest: c for c in columns if c.name_digest}
        self.by_position = {(c.column_index, c.column_count): c for c in columns}

    def find_key(self, key: str) -> str | None:
        """Return the current key of a column or class, or None if the file lacks its column."""
        parts = key.split("_")
        column = self._find_column(ColumnKey(*parts[:4])) if len(parts) >= 4 else None
        return "_".join([*column, *parts[4:]]) if column else None

    def rebind_items[Value](
        self, items: Iterable[tuple[str, Value]]
    ) -> tuple[tuple[str, Value], ...]:
        matches = [(key, self.find_key(key), value) for key, value in items]
        absent_keys = [key for key, new_key, _ in matches if new_key is None]
        dropped = set(absent_keys[:-MAX_ABSENT_KEYS])
        rebound = {new_key or key: value for key, new_key, value in matches if key not in dropped}
        return tuple(rebound.items())

    def _find_column(self, old: ColumnKey) -> ColumnKey | None:
        if old.name_digest in self.by_name:
            return self.by_name[old.name_digest]
        if not (new := self.by_position.get((old.column_index, old.column_count))):
            return None
        if old.name_digest and new.name_digest:  # a name changes only if the encoding does
            return new if self.is_same_content and old.row_count == new.row_count else None
        if old.name_digest or new.name_digest:  # a header row was added or removed
            return new if self.is_same_name or old.row_count == new.row_count else None
        return new
