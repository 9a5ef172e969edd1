WITH ranked AS (
  SELECT a.id, a.item, a.description, a.initialBid, a.reserve, a.expires, a.seller, a.category, a.extra, a.`time`,
    b.bidder, b.price, b.`time` AS bidTime, b.extra AS bidExtra,
    ROW_NUMBER() OVER (PARTITION BY a.id ORDER BY b.price DESC, b.serial) AS place
  FROM auctions a JOIN bids b
    ON b.auction = a.id AND b.t BETWEEN a.t AND a.t + INTERVAL '1' SECOND AND b.`time` <= a.expires)
SELECT id, item, description, initialBid, reserve, expires, seller, category, extra, `time`, bidder, price, bidTime, bidExtra
FROM ranked WHERE place = 1
