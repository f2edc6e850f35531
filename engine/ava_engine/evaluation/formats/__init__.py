"""Label files: one module a format, with `reading`, `writing` and `finding` over them all."""
