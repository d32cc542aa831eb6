"""Recording a page's requests and errors."""
