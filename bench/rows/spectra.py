from bench.row import Row

ROWS: list[Row] = []
