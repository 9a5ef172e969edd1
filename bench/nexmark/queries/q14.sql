SELECT auction, bidder, price * 0.908 AS euros,
  CASE WHEN HOUR(t) BETWEEN 8 AND 18 THEN 'day' WHEN HOUR(t) NOT BETWEEN 7 AND 19 THEN 'night' ELSE 'other' END AS partOfDay,
  `time`, extra, CHAR_LENGTH(extra) - CHAR_LENGTH(REPLACE(extra, 'c', '')) AS cs
FROM bids WHERE price * 0.908 > 1000000 AND price * 0.908 < 50000000
