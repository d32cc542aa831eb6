import { ApiError, api } from "./api.js";

/** @typedef {{ id: number, description: string, category: string, cents: number }} Expense */
/** @typedef {{ expenses: Expense[], total_cents: number, budget_cents: number, overrun: { cents: number } }} Board */

const TOAST_MS = 5000;
const WARNING_DELAY_MS = 600;

const $ = (/** @type {string} */ id) => /** @type {HTMLElement} */ (document.getElementById(id));
const field = (/** @type {string} */ id) => /** @type {HTMLInputElement | HTMLSelectElement} */ ($(id));
const form = /** @type {HTMLFormElement} */ ($("add"));
const dollars = new Intl.NumberFormat("en-US", { style: "currency", currency: "USD" });
const money = (/** @type {number} */ cents) => dollars.format(cents / 100);

/** @type {Expense[]} */
let expenses = [];
let toastTimer = 0;
let warningTimer = 0;

/** @param {Board} board */
function show(board) {
  expenses = board.expenses;
  $("problem").textContent = "";
  $("total").textContent = money(board.total_cents);
  $("budget").textContent = money(board.budget_cents);
  showMeter(board);
  showWhatIsLeft(board);
  showRows();
}

/** @param {Board} board */
function showMeter(board) {
  const whole = Math.max(board.budget_cents, board.total_cents);
  const parts = [...$("category").querySelectorAll("option")].map(({ value: category }) => {
    const cents = expenses.filter((e) => e.category === category).reduce((sum, e) => sum + e.cents, 0);
    const part = document.createElement("span");
    part.dataset.category = category;
    part.style.width = `${(100 * cents) / whole}%`;
    part.hidden = cents <= 0;
    return part;
  });
  $("meter").replaceChildren(...parts);
}

/** @param {Board} board */
function showWhatIsLeft(board) {
  const left = board.budget_cents - board.total_cents;
  clearTimeout(warningTimer);
  $("left").classList.toggle("over", left < 0);
  $("left").textContent = left < 0 ? "Checking the budget…" : `${money(left)} left to spend`;
  if (left >= 0) return;
  // A moment later, so that the warning does not compete with the toast.
  warningTimer = setTimeout(() => {
    $("left").textContent = `${money(board.overrun.cents)} over budget`;
  }, WARNING_DELAY_MS);
}

function showRows() {
  const words = field("search").value.trim().toLowerCase();
  const category = field("show").value;
  const shown = expenses.filter(
    (e) => e.description.toLowerCase().includes(words) && (!category || e.category === category),
  );
  $("rows").replaceChildren(...shown.map(rowOf));
  $("count").textContent = `${shown.length} of ${expenses.length} shown`;
  $("empty").hidden = shown.length > 0;
}

/** @param {Expense} expense */
function rowOf(expense) {
  const row = document.importNode(/** @type {HTMLTemplateElement} */ ($("row")).content, true);
  const part = (/** @type {string} */ selector) => /** @type {HTMLElement} */ (row.querySelector(selector));
  part(".description").textContent = expense.description;
  part(".tag").textContent = expense.category;
  part(".tag").dataset.category = expense.category;
  part(".amount").textContent = money(expense.cents);
  part("button").setAttribute("aria-label", `Delete ${expense.description}`);
  part("button").onclick = () => askToDelete(expense);
  return row;
}

/** @param {Record<string, string>} fields */
function showMistakes(fields = {}) {
  for (const name of ["category", "amount", "description"]) {
    $(`${name}-mistake`).textContent = fields[name] ?? "";
    $(name).setAttribute("aria-invalid", String(name in fields));
    if (name in fields) $(name).focus();
  }
}

/** @param {string} text */
function toast(text) {
  $("toast").textContent = text;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => ($("toast").textContent = ""), TOAST_MS);
}

/**
 * Make a request and show the board that it answers with, or why it failed. Returns whether it worked.
 * @param {string} what
 * @param {Parameters<typeof api>} request
 */
async function attempt(what, ...request) {
  /** @type {Board} */
  let board;
  try {
    board = await api(...request);
  } catch (error) {
    $("toast").textContent = "";
    if (error instanceof ApiError && error.fields) {
      showMistakes(error.fields);
    } else {
      $("problem").textContent = `Could not ${what}. ${/** @type {Error} */ (error).message}`;
      $("problem").scrollIntoView({ block: "nearest" });
    }
    return false;
  }
  show(board);
  return true;
}

/** @param {Expense} expense */
function askToDelete(expense) {
  $("confirm-what").textContent = `${expense.description}, ${money(expense.cents)}. This cannot be undone.`;
  $("confirm-delete").onclick = async () => {
    if (await attempt("delete the expense", "DELETE", `expenses/${expense.id}`)) toast("Expense deleted");
  };
  /** @type {HTMLDialogElement} */ ($("confirm")).showModal();
}

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  showMistakes();
  $("save").toggleAttribute("disabled", true);
  if (await attempt("save the expense", "POST", "expenses", Object.fromEntries(new FormData(form)))) {
    form.reset();
    toast("Expense saved");
  }
  $("save").toggleAttribute("disabled", false);
});
$("filters").addEventListener("input", showRows);

attempt("load the expenses", "GET", "expenses");
