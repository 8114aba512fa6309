// Runs before the first paint, so that a chosen theme never flashes.
try {
  const theme = localStorage.getItem("framelab-theme");
  if (theme) document.documentElement.dataset.theme = theme;
} catch {
  // Storage is closed to a page in another site's frame; the system's theme serves.
}
