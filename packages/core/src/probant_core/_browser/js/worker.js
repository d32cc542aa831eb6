// Entry point: the script for workers. Running it a second time does nothing.
import { expose, probant } from "./api.js";
import { limitConsole } from "./limit-console.js";
import { pendingApi, trackPendingWork } from "./pending/index.js";

if (!probant()) {
  expose(pendingApi);
  trackPendingWork();
  limitConsole();
}
