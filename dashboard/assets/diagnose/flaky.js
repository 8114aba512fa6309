// Applies the mask that is proposed for a flaky case.

import { changeMasks } from "../review.js";

document.addEventListener("click", (event) => {
  const mask = event.target.closest("[data-mask]")?.dataset.mask;
  if (mask) changeMasks("POST", "/masks", JSON.parse(mask), "Mask added");
});
