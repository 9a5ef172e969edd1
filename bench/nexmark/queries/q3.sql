SELECT p.name, p.city, p.state, a.id AS auction
FROM auctions a JOIN people p
  ON p.id = a.seller AND p.t BETWEEN a.t - INTERVAL '10' SECOND AND a.t + INTERVAL '1' SECOND
WHERE a.category = 10 AND p.state IN ('OR', 'ID', 'CA')
