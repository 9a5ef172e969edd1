WITH joined AS (
  SELECT id, name, window_start, window_end
  FROM TABLE(TUMBLE(TABLE people, DESCRIPTOR(t), INTERVAL '10' SECOND))
  GROUP BY id, name, window_start, window_end),
sold AS (
  SELECT seller, window_start, window_end
  FROM TABLE(TUMBLE(TABLE auctions, DESCRIPTOR(t), INTERVAL '10' SECOND))
  GROUP BY seller, window_start, window_end)
SELECT j.id AS person, j.name, j.window_start AS `start`
FROM joined j JOIN sold s ON j.id = s.seller AND j.window_start = s.window_start AND j.window_end = s.window_end
