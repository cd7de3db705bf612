import { parentPort, workerData } from "node:worker_threads";

import * as bitvox from "bitvox";

import { checkAll } from "./properties.js";

parentPort.postMessage(checkAll(bitvox, workerData));
