/** A refusal by the API. `fields` says what is wrong with each field of a form, if that was the reason. */
export class ApiError extends Error {
  /** @param {{ error?: string, fields?: Record<string, string> }} answer */
  constructor({ error, fields }) {
    super(error ?? "Try again in a moment.");
    this.fields = fields;
  }
}

/**
 * Call the JSON API. A refusal throws an ApiError.
 * @param {string} method
 * @param {string} path
 * @param {object} [body]
 */
export async function api(method, path, body) {
  const response = await fetch(`/api/${path}`, {
    method,
    headers: body && { "Content-Type": "application/json" },
    body: body && JSON.stringify(body),
  });
  const answer = await response.json().catch(() => ({}));
  if (!response.ok) throw new ApiError(answer);
  return answer;
}
