WITH ranked AS (SELECT *, ROW_NUMBER() OVER (PARTITION BY auction ORDER BY price DESC, serial) AS place FROM bids)
SELECT auction, bidder, price, channel, url, `time`, extra, place FROM ranked WHERE place <= 10
