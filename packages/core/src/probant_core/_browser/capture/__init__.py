"""Screenshots, video frames and outlines of a page."""
