WITH ranked AS (SELECT *, ROW_NUMBER() OVER (PARTITION BY bidder, auction ORDER BY serial DESC) AS place FROM bids)
SELECT auction, bidder, price, channel, url, `time`, extra FROM ranked WHERE place = 1
