WITH clocked AS (SELECT bidder, PROCTIME() AS clock FROM bids)
SELECT bidder, COUNT(*) AS bids, window_start AS `start`, window_end AS `end`
FROM TABLE(TUMBLE(TABLE clocked, DESCRIPTOR(clock), INTERVAL '10' SECOND))
GROUP BY bidder, window_start, window_end
