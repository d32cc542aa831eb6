/** Call the JSON API. A refusal throws an Error that carries the server's `fields`, if any. */
export async function api(method, path, body) {
  const response = await fetch(`/api/${path}`, {
    method,
    headers: body && { "Content-Type": "application/json" },
    body: body && JSON.stringify(body),
  });
  const answer = await response.json().catch(() => ({}));
  if (!response.ok) {
    throw Object.assign(new Error(answer.error ?? "Try again in a moment."), { fields: answer.fields });
  }
  return answer;
}
