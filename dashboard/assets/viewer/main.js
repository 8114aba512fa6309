// The viewer: a stage, with a film strip or a player under it, and an inspector beside it.

import * as inspector from "../inspector/main.js";
import * as player from "./player.js";
import * as strip from "./strip.js";

if (document.getElementById("inspector")) inspector.start();
(document.getElementById("timeline") ? player : strip).start();
