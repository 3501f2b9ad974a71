TAX = 0.2


def net(items):
    total = 0
    for item in items:
        total += item.price
    return total


def gross(items):
    total = 0
    for item in items:
        total += item.price * (1 + TAX)
    return total
