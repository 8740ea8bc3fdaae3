"""Any assistant that huntaway has no package for. It fetches and reports by command."""
