WITH counts AS (
  SELECT auction, COUNT(*) AS n, window_start, window_end
  FROM TABLE(HOP(TABLE bids, DESCRIPTOR(t), INTERVAL '2' SECOND, INTERVAL '10' SECOND))
  GROUP BY auction, window_start, window_end),
most AS (SELECT MAX(n) AS n, window_start, window_end FROM counts GROUP BY window_start, window_end)
SELECT c.auction, c.n AS bids, c.window_end AS `end`
FROM counts c JOIN most m ON c.window_start = m.window_start AND c.window_end = m.window_end AND c.n = m.n
