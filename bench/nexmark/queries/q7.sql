WITH windowed AS (SELECT * FROM TABLE(TUMBLE(TABLE bids, DESCRIPTOR(t), INTERVAL '10' SECOND))),
highest AS (SELECT MAX(price) AS price, window_start, window_end FROM windowed GROUP BY window_start, window_end)
SELECT b.auction, b.bidder, b.price, b.`time`, b.extra
FROM windowed b JOIN highest h ON b.window_start = h.window_start AND b.window_end = h.window_end AND b.price = h.price
