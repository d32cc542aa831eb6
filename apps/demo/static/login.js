import { api } from "./api.js";

const form = /** @type {HTMLFormElement} */ (document.getElementById("sign-in"));
const problem = /** @type {HTMLElement} */ (document.getElementById("problem"));

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  try {
    await api("POST", "session", Object.fromEntries(new FormData(form)));
    location.assign("/");
  } catch (error) {
    problem.textContent = /** @type {Error} */ (error).message;
  }
});
