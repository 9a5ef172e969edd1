SELECT channel, CAST(t AS DATE) AS `day`, DATE_FORMAT(TO_TIMESTAMP_LTZ(MAX(`time`), 3), 'HH:mm') AS `minute`,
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
FROM bids GROUP BY channel, CAST(t AS DATE)
