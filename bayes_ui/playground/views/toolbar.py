"""The toolbar of presets and tools, the tab bar, and the 3-D view's controls."""

import json
from functools import cache, lru_cache
from itertools import combinations

from bayes_ui.markup.controls import (
    SHARE_BUTTON,
    render_button,
    render_button_group,
    render_download_menu,
    render_menu,
    render_toggle_button,
)
from bayes_ui.markup.html import Html, render_html
from bayes_ui.markup.name_shortening import shorten_names
from bayes_ui.playground.actions import (
    FocusPair,
    LoadPreset,
    Option,
    ResetCamera,
    SelectTab,
    ToggleOption,
)
from bayes_ui.playground.presets import MAIN_PRESET_NAMES, PRESETS
from bayes_ui.playground.state import TABS, PlaygroundState, Tab
from bayes_ui.playground.views.surface import build_camera

# The name, keyboard shortcut and tooltip of each item in the Tools menu.
TOOLS: dict[Option, tuple[str, str, str]] = {
    "pin": ("Pin", "P", "Keep this boundary as a ghost, for before and after"),
    "probe": ("Probe", "B", "Show the posterior at a point that you drag"),
    "hide_answer": ("Ask the class", "A", "Hide or reveal the answer"),
}
_PRESET_MENU_CAPTION = Html(
    '<span class="be-hide-on-phone">More</span><span class="be-phone-only">Presets</span>'
)
CAMERA_CONTROLS = render_button(
    "Reset view", ResetCamera(), "Put the 3-D camera back", data_camera=json.dumps(build_camera())
) + render_download_menu("surface", "the 3-D view")


def render_toolbar(state: PlaygroundState) -> Html:
    matching_names = (name for name, preset in PRESETS.items() if preset.classes == state.classes)
    return _render_toolbar(
        "" if state.is_answer_hidden else next(matching_names, ""),  # the name gives the answer
        pin=bool(state.pinned_classes),
        probe=bool(state.probe_point),
        hide_answer=state.is_answer_hidden,
        present=state.is_presenting,
    )


@cache
def _render_toolbar(active_preset: str, **is_enabled: bool) -> Html:
    """`is_enabled` has a flag for each of `TOOLS`, and for "present"."""

    def render_preset_button(name: str, hint: str = "", **attributes: str) -> Html:
        tooltip, is_active = f"Replace the classes with this example{hint}", name == active_preset
        return render_toggle_button(name, LoadPreset(name), is_active, tooltip, **attributes)

    def render_option_button(option: Option, name: str, key: str, tooltip: str) -> Html:
        return render_toggle_button(
            name, ToggleOption(option), is_enabled[option], tooltip, aria_keyshortcuts=key
        )

    main_presets = (
        render_preset_button(name, f" (key {key})", aria_keyshortcuts=str(key))
        for key, name in enumerate(MAIN_PRESET_NAMES, start=1)
    )
    # A phone has no room for the main presets' buttons, so there the menu lists every preset.
    menu_presets = (
        render_preset_button(name, class_="be-phone-only" if name in MAIN_PRESET_NAMES else "")
        for name in PRESETS
    )
    menu = render_menu(_PRESET_MENU_CAPTION, menu_presets)
    tools = (render_option_button(option, *texts) for option, texts in TOOLS.items())
    present_button = render_option_button(
        "present",
        "Present",
        "Escape" if is_enabled["present"] else "",
        "Hide the controls and enlarge the stage. Esc leaves.",
    )
    return render_html(
        t'<div class="be-presets be-hide-in-present" role="group" aria-label="Presets">'
        t'<span aria-hidden="true">Presets</span>{main_presets}{menu}</div>'
        t'<div class="be-button-row">'
        t"{render_menu('Tools', tools, 'be-shortcut-menu')}{present_button}{SHARE_BUTTON}</div>"
    )


def render_tab_bar(state: PlaygroundState) -> Html:
    class_names = state.class_names[: len(state.classes)]
    return _render_tab_bar(state.tab, class_names, state.focused_pair)


@lru_cache(maxsize=64)
def _render_tab_bar(
    selected_tab: Tab, class_names: tuple[str, ...], focused_pair: tuple[int, int]
) -> Html:
    """Render the tabs' buttons, and with three or four classes the Pair menu."""
    tab_buttons = (
        render_toggle_button(tab.capitalize(), SelectTab(tab), tab == selected_tab) for tab in TABS
    )
    tabs = render_button_group("View", tab_buttons)
    if len(class_names) == 2:
        return tabs
    names = shorten_names([name or str(number) for number, name in enumerate(class_names, 1)], 12)
    titles = {(i, j): f"{names[i]} and {names[j]}" for i, j in combinations(range(len(names)), 2)}
    pair_buttons = (
        render_toggle_button(title, FocusPair(*pair), pair == focused_pair)
        for pair, title in titles.items()
    )
    return tabs + render_menu(f"Pair: {titles[focused_pair]}", pair_buttons)
