# A visit is a user's page views with no pause of half an hour.
# When one ends, report where it began, where it left off and how long it took.
apiVersion: mullion.dev/v1alpha1
kind: AggregationFlow
metadata:
  name: user-sessions
spec:
  kafka:
    bootstrapServers: [kafka:9092]
  source:
    topics: [page-views]
    time: {from: event.time, maxOutOfOrder: 1m, whenIdle: Advance}
  steps:
    - name: visits
      key: event.user
      window:
        session: {gap: 30m}
      aggregates:
        views: count()
        pages: countDistinct(event.page)
        entry: first(event.page)
        exit: last(event.page)
        began: min(eventTime)
        ended: max(eventTime)
      output: >-
        {"user": key, "views": result.views, "pages": result.pages, "entry": result.entry, "exit": result.exit,
         "seconds": (result.ended - result.began).getSeconds()}
  sink: {topic: visits}
