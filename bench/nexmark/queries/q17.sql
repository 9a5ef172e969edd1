SELECT auction, CAST(t AS DATE) AS `day`,
  COUNT(*) AS allBids,
  COUNT(*) FILTER (WHERE price < 10000) AS lowBids,
  COUNT(*) FILTER (WHERE price >= 10000 AND price < 1000000) AS middleBids,
  COUNT(*) FILTER (WHERE price >= 1000000) AS highBids,
  MIN(price) AS lowest, MAX(price) AS highest, AVG(price) AS average, SUM(price) AS total
FROM bids GROUP BY auction, CAST(t AS DATE)
