SELECT CAST(t AS DATE) AS `day`,
  COUNT(*) AS allBids,
  COUNT(*) FILTER (WHERE price < 10000) AS lowBids,
  COUNT(*) FILTER (WHERE price >= 10000 AND price < 1000000) AS middleBids,
  COUNT(*) FILTER (WHERE price >= 1000000) AS highBids,
  COUNT(DISTINCT bidder) AS allBidders,
  COUNT(DISTINCT bidder) FILTER (WHERE price < 10000) AS lowBidders,
  COUNT(DISTINCT bidder) FILTER (WHERE price >= 10000 AND price < 1000000) AS middleBidders,
  COUNT(DISTINCT bidder) FILTER (WHERE price >= 1000000) AS highBidders,
  COUNT(DISTINCT auction) AS allAuctions,
  COUNT(DISTINCT auction) FILTER (WHERE price < 10000) AS lowAuctions,
  COUNT(DISTINCT auction) FILTER (WHERE price >= 10000 AND price < 1000000) AS middleAuctions,
  COUNT(DISTINCT auction) FILTER (WHERE price >= 1000000) AS highAuctions
FROM bids GROUP BY CAST(t AS DATE)
