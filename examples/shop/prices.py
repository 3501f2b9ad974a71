TAX = 0.2


def net(items):
    total = sum(item.price for item in items)
    return total


def gross(items):
    total = sum(item.price * (1 + TAX) for item in items)
    return total
