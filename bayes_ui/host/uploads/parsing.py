"""Parses an uploaded file, and resolves the user's column choices against the result."""

from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

from bayes_core import InputError
from bayes_core.tables import ClassGuess, Table, guess_features, parse_table, select
from bayes_core.tables.cells import Mask
from bayes_core.tables.features import find_numeric_columns
from bayes_core.tables.labels import Labels, read_labels
from bayes_core.tables.two_words import find_word_pairs
from bayes_core.tables.workbook import read_sheet_names
from bayes_core.text import truncate_text
from bayes_ui.host.analysis.cache import ResultCache
from bayes_ui.host.analysis.dataset_analysis import DatasetAnalysis
from bayes_ui.host.analysis.holdout import Holdout
from bayes_ui.host.uploads.column_keys import create_class_key, create_column_keys
from bayes_ui.host.uploads.memory import (
    SizesByObject,
    measure_dataset_bytes,
    measure_table_bytes,
    release_memory,
)
from bayes_ui.markup.formatting import sanitize_text
from bayes_ui.markup.name_shortening import shorten_names
from bayes_ui.penguins.state import Keys, UploadState, compute_digest
from bayes_ui.penguins.terminology import MAX_COLUMN_NAME_LENGTH, DatasetTerminology

MAX_CACHE_BYTES = 24 * 2**20  # fits all three models at 30 classes and 100 features
ANALYSIS_OVERHEAD_BYTES = MAX_CACHE_BYTES + 16 * 2**20  # independent of the table's size
MAX_WORD_LENGTH = 16  # in the name of a two-word feature
DECIMAL_MARK_CAPTIONS = {".": "Point: 1.5", ",": "Comma: 1,5"}
ENCODING_CAPTIONS = {
    "utf-8": "Unicode (UTF-8)",
    "utf-16": "Unicode (UTF-16)",
    "cp1252": "Western European (Windows)",
    "mac-roman": "Western European (Mac)",
    "cp1250": "Central European (Windows)",
    "cp1251": "Cyrillic (Windows)",
    "cp1253": "Greek (Windows)",
    "cp1254": "Turkish (Windows)",
    "cp1255": "Hebrew (Windows)",
    "cp1256": "Arabic (Windows)",
    "gb18030": "Chinese, simplified",
    "big5hkscs": "Chinese, traditional",
    "cp932": "Japanese",
    "cp949": "Korean",
}


@dataclass(frozen=True)
class ParseOptions:
    """An option that is None is detected from the file."""

    sheet: str | None = None
    encoding: str | None = None
    decimal: str | None = None
    inherited: frozenset[str] = frozenset()  # the names of the options set for an earlier file

    @classmethod
    def from_state(cls, upload: UploadState) -> Self:
        encoding = upload.encoding if upload.encoding in ENCODING_CAPTIONS else None
        decimal = upload.decimal if upload.decimal in DECIMAL_MARK_CAPTIONS else None
        names = {name for name, value in (("encoding", encoding), ("decimal", decimal)) if value}
        inherited = frozenset(names.difference(upload.forced_options))
        return cls(upload.sheet or None, encoding, decimal, inherited)


class ParseSummary(NamedTuple):
    """A workbook's sheets, and the options that a file was parsed with."""

    sheet_names: Sequence[str]
    sheet: str | None
    encoding: str | None
    decimal: str | None


class ParsedUpload:
    """The result of parsing a file: either `columns` or an `error_message`.

    `sheet`, `encoding` and `decimal` are the options in effect. An inherited option is dropped if
    it does not suit this file.
    """

    def __init__(self, content: bytes, options: ParseOptions) -> None:
        self.options, self.error_message = options, ""
        self.columns: UploadColumns | None = None
        self.sheet_names: Sequence[str] = read_sheet_names(content) if options.sheet else ()
        self.sheet = options.sheet if options.sheet in self.sheet_names else None
        self.encoding, self.decimal = options.encoding, options.decimal
        if "encoding" in options.inherited and (
            str(self.encoding).startswith("utf") or _is_unicode(content)
        ):
            self.encoding = None
        try:
            table = self._parse_table(content, self.decimal)
            if "decimal" in options.inherited and (problem_count := len(table.problems)):
                del table  # the memory budget covers only one parsed table at a time
                table = self._parse_table(content, None)
                if len(table.problems) < problem_count:
                    self.decimal = None
                else:
                    del table
                    table = self._parse_table(content, self.decimal)
        except InputError as error:
            self.error_message = str(error)
            self.sheet_names = self.sheet_names or read_sheet_names(content)
        else:
            self.columns = UploadColumns(table)
            self.sheet_names, self.sheet = table.sheets, table.sheet
        release_memory()

    def _parse_table(self, content: bytes, decimal: str | None) -> Table:
        return parse_table(content, encoding=self.encoding, decimal=decimal, sheet=self.sheet)

    @property
    def summary(self) -> ParseSummary:
        return ParseSummary(self.sheet_names, self.sheet, self.encoding, self.decimal)

    @property
    def object_sizes(self) -> SizesByObject:
        return self.columns.object_sizes if self.columns else {}

    @property
    def analysis_bytes(self) -> int:
        """The extra memory for two copies of the features, and for one model's class scores."""
        if not (columns := self.columns):
            return ANALYSIS_OVERHEAD_BYTES
        values_per_row = 2 * len(columns.feature_names) + columns.max_class_count
        return ANALYSIS_OVERHEAD_BYTES + 8 * len(columns.table.frame) * values_per_row


def _is_unicode(content: bytes) -> bool:
    try:
        content.decode()
    except UnicodeDecodeError:
        return content.startswith((BOM_UTF16_LE, BOM_UTF16_BE))
    return True


class FeatureSuggestion(NamedTuple):
    feature_keys: Keys
    exclusion_reasons: dict[str, str]  # by the key of each column that is not suggested


class SplitKeys(NamedTuple):
    """The test rows are those in which this column has this value."""

    column_key: str
    value_key: str


class UploadColumns:
    """A parsed table, with its columns identified by key."""

    def __init__(self, table: Table) -> None:
        self.table, self._table_bytes = table, measure_table_bytes(table)
        headers = [str(name) for name in table.frame.columns]
        keys = create_column_keys(headers, bool(table.header), len(table.frame))
        self._key_by_header = dict(zip(headers, keys, strict=True))
        self._header_by_key = dict(zip(keys, headers, strict=True))
        self.names = dict(zip(keys, shorten_names(headers, MAX_COLUMN_NAME_LENGTH), strict=True))
        guess = ClassGuess(table)
        self.max_class_count = max(guess.counts.values(), default=0)
        self.feature_names = self._name_possible_features(guess)  # by key
        self.possible_target_keys = self._get_keys(guess.counts)
        self.likely_target_keys = self._get_keys(guess.candidates)
        self._guessed_target_key = self.target_guess_error = ""
        try:
            self._guessed_target_key = self._key_by_header[guess.column()]
        except InputError as error:
            self.target_guess_error = str(error)
        self._suggestions: dict[tuple[str, SplitKeys], FeatureSuggestion] = {}
        self._analysis: DatasetAnalysis | None = None
        self._analysis_key: tuple[str, Keys, bool] | None = None

    def _name_possible_features(self, guess: ClassGuess) -> dict[str, str]:
        """Name the numeric columns, and the two-word columns with the word that counts as 1."""
        numeric_headers = set(find_numeric_columns(self.table))
        word_pairs = find_word_pairs(self.table, guess.counts)
        names = {}
        for header, key in self._key_by_header.items():
            if header in word_pairs:
                word = truncate_text(sanitize_text(word_pairs[header][1]), MAX_WORD_LENGTH)
                names[key] = f"{self.names[key]} ({word} = 1)"
            elif header in numeric_headers:
                names[key] = self.names[key]
        return names

    @property
    def object_sizes(self) -> SizesByObject:
        """The large objects in memory. A download in progress may refer to the same ones."""
        sizes: SizesByObject = {self.table: self._table_bytes}
        if analysis := self._analysis:
            sizes[analysis.dataset] = measure_dataset_bytes(analysis.dataset)
            sizes[analysis] = analysis.used_bytes
        return sizes

    def resolve_target_key(self, selected_key: str) -> str:
        """Keep a selected column that exists, even if it is no longer valid. Otherwise, guess."""
        return selected_key if selected_key in self.names else self._guessed_target_key

    def suggest_features(self, target_key: str, split: SplitKeys) -> FeatureSuggestion:
        """Judge the training rows, unless they give no feature. Cache only the latest result."""
        if (target_key, split) not in self._suggestions:
            target = self._header_by_key[target_key]
            is_training_row = self._find_training_rows(split)
            headers, excluded = guess_features(self.table, target, is_training_row)
            if not headers:
                headers, excluded = guess_features(self.table, target)
            reasons = {self._key_by_header[header]: reason for header, reason in excluded.items()}
            suggestion = FeatureSuggestion(self._get_keys(headers), reasons)
            self._suggestions = {(target_key, split): suggestion}
        return self._suggestions[target_key, split]

    def _find_training_rows(self, split: SplitKeys) -> Mask | None:
        """Return None if `split` names no value of a column."""
        if split.column_key:
            labels = self.read_values(split.column_key)
            for code, name in enumerate(labels.names):
                if compute_digest(name) == split.value_key:
                    return labels.codes != code
        return None

    def get_analysis(
        self, target_key: str, feature_keys: Keys, keep_markers: bool
    ) -> DatasetAnalysis:
        """Cache only the most recent result. Raise InputError if the columns cannot be used."""
        analysis_key = target_key, feature_keys, keep_markers
        if self._analysis is None or self._analysis_key != analysis_key:
            self._analysis = None  # free the previous analysis before allocating the next
            target, *features = (self._header_by_key[key] for key in (target_key, *feature_keys))
            dataset = select(self.table, target, features, keep_markers=keep_markers)
            self._analysis = DatasetAnalysis(
                dataset,
                feature_names={key: self.feature_names[key] for key in feature_keys},
                class_keys=tuple(create_class_key(target_key, label) for label in dataset.classes),
                terminology=DatasetTerminology(),
                cache=ResultCache(MAX_CACHE_BYTES),
            )
            self._analysis_key = analysis_key
            release_memory()
        return self._analysis

    def replace_holdout(self, holdout: Holdout) -> DatasetAnalysis:
        """Give the latest analysis a test set, and an empty cache, which frees the previous one."""
        assert self._analysis
        self._analysis = self._analysis.with_holdout(holdout, ResultCache(MAX_CACHE_BYTES))
        return self._analysis

    def read_values(self, key: str) -> Labels:
        """Return the values of one of `possible_target_keys`."""
        return read_labels(self.table, self._header_by_key[key], False, [])

    def _get_keys(self, headers: Iterable[str]) -> Keys:
        return tuple(self._key_by_header[header] for header in headers)
