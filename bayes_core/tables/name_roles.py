"""Infer a column's role, such as class, id or date, from its name."""

import re
from functools import lru_cache

from bayes_core.tables.cells import MAX_INSPECTED_LENGTH

_OBSERVATION_PATTERN = (
    "sample|subject|patient|participant|case|record|row|obs|observation|serial|specimen"
)
CLASS_NAME_PATTERN = (
    "class|classes|label|labels|target|species|sp|variety|cultivar|diagnosis|outcome|survived"
    "|klasse|art|classe|espèce|clase|especie|класс|вид|类别|种类|品种|物种|标签"
)
# Matched against the last words of a name, in lower case. The first role that matches is used.
_SUFFIX_PATTERN_BY_ROLE = {
    "class": f"^({CLASS_NAME_PATTERN})",
    # Often the class column, but a column such as "work class" or "diabetes" may be a feature.
    "outcome": rf"\w*(类别|种类|品种|物种)"
    f"|({CLASS_NAME_PATTERN})( id| code| name| no| number)?"
    "|result|response|survival|died|death|default|bought|purchased|passed|admit|admitted|approved"
    "|churn|exited|attrition|fraud|spam|disease|diabetes|stroke|chd",
    "group": "(category|group|type|kind|cluster|status|quality|gruppe|groupe|grupo)( id| name)?",
    "id": r"^id .*|id|uuid|code|zip|postcode|phone|row ?names?|rowid|\w*(编号|序号|番号)"
    f"|({_OBSERVATION_PATTERN}|student|code) ?(no|nr|num|number|n°|nº|#|index)",
    "trait": "sex|gender|geschlecht|sexe|sexo|性别",
    "time": r"^(?!.*\b(per|in|age|duration)\b).*\b"
    "(year|yr|date|timestamp|jahr|année|año|год|年|年份)",
    "remark": "notes?|comments?|remarks?|description|name|备注|fold|split|train",
    # Weaker evidence than "id", because a refractive index or an atomic number is a measurement.
    "counter": f"^unnamed.*|no|nr|num|number|n°|nº|#|^index|idx|{_OBSERVATION_PATTERN}",
}
_REGEX_BY_ROLE = {
    role: re.compile(f"(^| )({suffix})$") for role, suffix in _SUFFIX_PATTERN_BY_ROLE.items()
}


def infer_role(name: str) -> str | None:
    """Return a key of `_SUFFIX_PATTERN_BY_ROLE`, or None if `name` suggests no role."""
    return _match_role(name[-MAX_INSPECTED_LENGTH:])


@lru_cache(maxsize=64)  # reading a table queries each of its names about ten times
def _match_role(name: str) -> str | None:
    split_name = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)  # camelCase
    words = " ".join(re.findall(r"[^\W\d_]+°?|#", split_name.lower()))
    return next((role for role, regex in _REGEX_BY_ROLE.items() if regex.search(words)), None)
