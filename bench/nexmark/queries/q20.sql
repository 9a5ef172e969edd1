SELECT b.auction, b.bidder, b.price, b.channel, b.url, b.`time`, b.extra,
  a.item, a.description, a.initialBid, a.reserve, a.expires, a.seller, a.category,
  a.`time` AS auctionTime, a.extra AS auctionExtra
FROM bids b JOIN auctions a
  ON a.id = b.auction AND a.t BETWEEN b.t - INTERVAL '10' SECOND AND b.t + INTERVAL '1' SECOND
WHERE a.category = 10
