// The server searches logs for a moment at a time. This asks for the next part until there is
// enough to read.

const MIN_MATCHES = 50;
const matches = document.getElementById("matches");
const nextLink = () => document.getElementById("search-on");

async function searchOn(link) {
  link.textContent = "Searching…";
  const response = await fetch(link.href).catch(() => null);
  link.textContent = "Search on";
  if (!response?.ok) return false;
  const part = new DOMParser().parseFromString(await response.text(), "text/html");
  matches.append(...part.getElementById("matches").children);
  document.getElementById("search-end").replaceWith(part.getElementById("search-end"));
  return true;
}

while (nextLink() && matches.children.length < MIN_MATCHES && (await searchOn(nextLink())));
if (matches && !nextLink() && !matches.children.length) {
  document.querySelector("#search-end p")?.append(" Nothing matched.");
}
