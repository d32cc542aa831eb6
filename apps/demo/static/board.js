import { api } from "./api.js";

const TOAST_MS = 5000;
const WARNING_DELAY_MS = 600;

const $ = (id) => document.getElementById(id);
const dollars = new Intl.NumberFormat("en-US", { style: "currency", currency: "USD" });
const money = (cents) => dollars.format(cents / 100);

let expenses = [];
let toastTimer, warningTimer;

function show(board) {
  expenses = board.expenses;
  $("problem").textContent = "";
  $("total").textContent = money(board.total_cents);
  $("budget").textContent = money(board.budget_cents);
  showMeter(board);
  showWhatIsLeft(board);
  showRows();
}

function showMeter(board) {
  const whole = Math.max(board.budget_cents, board.total_cents);
  const parts = [...$("category").options].map(({ value: category }) => {
    const cents = expenses.filter((e) => e.category === category).reduce((sum, e) => sum + e.cents, 0);
    const part = document.createElement("span");
    part.dataset.category = category;
    part.style.width = `${(100 * cents) / whole}%`;
    part.hidden = cents <= 0;
    return part;
  });
  $("meter").replaceChildren(...parts);
}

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
  const words = $("search").value.trim().toLowerCase();
  const category = $("show").value;
  const shown = expenses.filter(
    (e) => e.description.toLowerCase().includes(words) && (!category || e.category === category),
  );
  $("rows").replaceChildren(...shown.map(rowOf));
  $("count").textContent = `${shown.length} of ${expenses.length} shown`;
  $("empty").hidden = shown.length > 0;
}

function rowOf(expense) {
  const row = $("row").content.cloneNode(true);
  row.querySelector(".description").textContent = expense.description;
  row.querySelector(".tag").textContent = expense.category;
  row.querySelector(".tag").dataset.category = expense.category;
  row.querySelector(".amount").textContent = money(expense.cents);
  row.querySelector("button").setAttribute("aria-label", `Delete ${expense.description}`);
  row.querySelector("button").onclick = () => askToDelete(expense);
  return row;
}

function showMistakes(fields = {}) {
  for (const name of ["category", "amount", "description"]) {
    $(`${name}-mistake`).textContent = fields[name] ?? "";
    $(name).setAttribute("aria-invalid", name in fields);
    if (name in fields) $(name).focus();
  }
}

function toast(text) {
  $("toast").textContent = text;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => ($("toast").textContent = ""), TOAST_MS);
}

/** Make a request and show the board that it answers with, or why it failed. Returns whether it worked. */
async function attempt(what, ...request) {
  let board;
  try {
    board = await api(...request);
  } catch (error) {
    $("toast").textContent = "";
    if (error.fields) {
      showMistakes(error.fields);
    } else {
      $("problem").textContent = `Could not ${what}. ${error.message}`;
      $("problem").scrollIntoView({ block: "nearest" });
    }
    return false;
  }
  show(board);
  return true;
}

function askToDelete(expense) {
  $("confirm-what").textContent = `${expense.description}, ${money(expense.cents)}. This cannot be undone.`;
  $("confirm-delete").onclick = async () => {
    if (await attempt("delete the expense", "DELETE", `expenses/${expense.id}`)) toast("Expense deleted");
  };
  $("confirm").showModal();
}

$("add").addEventListener("submit", async (event) => {
  event.preventDefault();
  showMistakes();
  $("save").disabled = true;
  if (await attempt("save the expense", "POST", "expenses", Object.fromEntries(new FormData($("add"))))) {
    $("add").reset();
    toast("Expense saved");
  }
  $("save").disabled = false;
});
$("filters").addEventListener("input", showRows);

attempt("load the expenses", "GET", "expenses");
