module.exports = { projects: [{ name: "api" }] };
