"""Mounts a page's static markup as Streamlit components. The browser then owns the page's state."""

import streamlit as st

from bayes_ui.host.pages import PAGE_LAYOUTS
from bayes_ui.host.runtime import get_release_hash
from bayes_ui.host.web_assets import ASSET_PATH
from bayes_ui.markup.html import Html, render_html

# The URL is resolved against the page as first loaded, which works under any path prefix.
# A page from an older release reloads, and its URL keeps its scene.
_SCRIPT = f"""
export default async (component) => {{
  const version = "{ASSET_PATH} {get_release_hash()}";
  if ((window.bayesVersion ??= version) !== version) return location.reload();
  const assetUrl = new URL("{ASSET_PATH}/", performance.getEntriesByType("navigation")[0].name);
  return (await import(new URL("mount.js", assetUrl))).mountComponent(component);
}};
"""


def mount_page(page_name: str) -> None:
    layout = PAGE_LAYOUTS[page_name]
    _mount_component(page_name, layout.stage, is_sidebar=False)
    with st.sidebar:
        _mount_component(page_name, layout.sidebar, is_sidebar=True)


def _mount_component(page_name: str, markup: Html, is_sidebar: bool) -> None:
    key = f"{page_name}-{'sidebar' if is_sidebar else 'stage'}"
    html = render_html(t'<template>{markup}</template><div class="be-mount"></div>')
    component = st.components.v2.component(key, html=html, js=_SCRIPT, isolate_styles=False)
    data = {"page": page_name, "release": get_release_hash(), "is_sidebar": is_sidebar}
    component(key=key, data=data)
