WITH offers AS (
  SELECT a.id, a.seller, a.t, b.price
  FROM auctions a JOIN bids b
    ON b.auction = a.id AND b.t BETWEEN a.t AND a.t + INTERVAL '1' SECOND AND b.`time` <= a.expires),
winners AS (
  SELECT seller, MAX(price) AS price, window_time AS opened
  FROM TABLE(TUMBLE(TABLE offers, DESCRIPTOR(t), INTERVAL '0.001' SECOND))
  GROUP BY id, seller, window_start, window_end, window_time)
SELECT seller, AVG(price) OVER (PARTITION BY seller ORDER BY opened ROWS 9 PRECEDING) AS average FROM winners
