server:
  address: 127.0.0.1

spring:
  datasource:
    url: jdbc:sqlite:${orders.file:orders.db}
  sql:
    init:
      mode: always

management:
  endpoints:
    web:
      exposure:
        include: health, metrics
  endpoint:
    health:
      show-details: always

onward:
  subscriptions:
    charge-card:
      retry:
        delays: [10s, 1m, 10m]
