import { api } from "./api.js";

document.getElementById("sign-in").addEventListener("submit", async (event) => {
  event.preventDefault();
  try {
    await api("POST", "session", Object.fromEntries(new FormData(event.target)));
    location.assign("/");
  } catch (error) {
    document.getElementById("problem").textContent = error.message;
  }
});
