"""The expenses board: its data, its sums and its rules. Money is in cents."""

import csv
import io
import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from decimal import Decimal
from typing import Any, Self

from bugs import Bug

BUDGET = 400_000
CATEGORIES = ("Travel", "Meals", "Software", "Office")
LONGEST_DESCRIPTION = 80


@dataclass(frozen=True)
class Expense:
    id: int
    description: str
    category: str
    cents: int


SAMPLE = (
    Expense(1, "Standing desk", "Office", 42_900),
    Expense(2, "Design tool licences", "Software", 54_000),
    Expense(3, "Hotel, two nights", "Travel", 61_280),
    Expense(4, "Team lunch", "Meals", 18_645),
    Expense(5, "Error tracking plan", "Software", 7_999),
    Expense(6, "Train to the conference", "Travel", 23_850),
)


class InvalidExpenseError(Exception):
    """An expense was refused; `fields` says what to fix in each field."""

    def __init__(self, fields: dict[str, str]) -> None:
        super().__init__(" ".join(fields.values()))
        self.fields = fields


@dataclass
class Board:
    bugs: frozenset[Bug]
    expenses: dict[int, Expense] = field(default_factory=lambda: {expense.id: expense for expense in SAMPLE})
    last_id: int = len(SAMPLE)

    def copy(self) -> Self:
        return replace(self, expenses=dict(self.expenses))

    def add(self, form: Mapping[str, object]) -> None:
        description, category, amount = (
            str(form.get(key) or "").strip() for key in ("description", "category", "amount")
        )
        if mistakes := self._mistakes(description, category, amount):
            raise InvalidExpenseError(mistakes)
        self.last_id += 1
        self.expenses[self.last_id] = Expense(self.last_id, description, category, int(Decimal(amount) * 100))

    def remove(self, expense_id: Any) -> None:
        del self.expenses[expense_id]

    def total(self) -> int:
        if Bug.WRONG_TOTAL in self.bugs:
            return sum(expense.cents // 100 for expense in self.expenses.values()) * 100
        return sum(expense.cents for expense in self.expenses.values())

    def as_json(self) -> dict[str, object]:
        total = self.total()
        # The page reads `overrun`, so the planted bug is a rename that reached only the server.
        overrun_key = "overspend" if Bug.LATE_ERROR in self.bugs else "overrun"
        return {
            "expenses": [asdict(expense) for expense in reversed(self.expenses.values())],
            "total_cents": total,
            "budget_cents": BUDGET,
            overrun_key: {"cents": total - BUDGET} if total > BUDGET else None,
        }

    def as_csv(self) -> str:
        out = io.StringIO()
        writer = csv.writer(out)
        writer.writerow(["description", "category", "amount"])
        writer.writerows([e.description, e.category, f"{e.cents / 100:.2f}"] for e in self.expenses.values())
        return out.getvalue()

    def _mistakes(self, description: str, category: str, amount: str) -> dict[str, str]:
        mistakes = {}
        if not description:
            mistakes["description"] = "Say what the expense was for."
        elif len(description) > LONGEST_DESCRIPTION:
            mistakes["description"] = f"Keep it to {LONGEST_DESCRIPTION} characters."
        if category not in CATEGORIES:
            mistakes["category"] = f"Choose one of {', '.join(CATEGORIES)}."
        if not re.fullmatch(r"-?[0-9]{1,7}(\.[0-9]{1,2})?", amount):
            mistakes["amount"] = "Enter an amount such as 12.50."
        elif Decimal(amount) <= 0 and Bug.NEGATIVE_AMOUNT not in self.bugs:
            mistakes["amount"] = "The amount must be more than zero."
        return mistakes
