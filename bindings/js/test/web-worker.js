// Import maps do not reach Workers, so one that is not bundled names the file.
import * as bitvox from "../node_modules/bitvox/src/index.js";

import { checkAll } from "./properties.js";

onmessage = ({ data: seed }) => postMessage(checkAll(bitvox, seed));
