// Inlined into the HTML, to run before the first paint. It chooses the theme and the sidebar's width
// as Streamlit will, so that nothing moves when Streamlit takes over.
{
  const { classList, style } = document.currentScript.parentElement;
  let storage = {};
  try {
    storage = { ...localStorage };
  } catch {
    // A frame in another site's page may have no storage.
  }

  const embedOptions = new URLSearchParams(location.search.toLowerCase()).getAll("embed_options");
  const embedTheme = ["light", "dark"].find((name) => embedOptions.includes(`${name}_theme`));
  const storedTheme = storage[`stActiveTheme-${location.pathname}-v2`]?.toLowerCase().match(/light|dark/)?.[0];
  const systemTheme = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  classList.add(`be-theme-${embedTheme ?? storedTheme ?? systemTheme}`);

  const collapsedKey = Object.keys(storage).find((key) => key.startsWith("stSidebarCollapsed-"));
  classList.toggle("be-sidebar-collapsed", collapsedKey ? storage[collapsedKey] === "true" : innerWidth <= 768);
  if (storage.sidebarWidth) style.setProperty("--sidebar-width", `${parseInt(storage.sidebarWidth)}px`);

  // After a reload on an uploaded table, the URL's picture is not the one that will be shown.
  classList.toggle("be-outdated", Boolean(history.state?.bayesFields?.use_uploaded_table));
}
