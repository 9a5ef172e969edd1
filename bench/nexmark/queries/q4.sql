WITH winners AS (
  SELECT a.category, MAX(b.price) AS price
  FROM auctions a JOIN bids b
    ON b.auction = a.id AND b.t BETWEEN a.t AND a.t + INTERVAL '1' SECOND AND b.`time` <= a.expires
  GROUP BY a.id, a.category)
SELECT category, AVG(price) AS average FROM winners GROUP BY category
