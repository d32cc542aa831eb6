"""A page of Streamlit's own widgets. Every change runs this script again, over a WebSocket."""

import time

import streamlit as st

PRICES = {"Small": 3, "Medium": 4, "Large": 5}
orders: list[str] = st.session_state.setdefault("orders", ["Ada: Small"])


@st.dialog("Clear all orders?")
def confirm() -> None:
    if st.button("Yes, clear"):
        orders.clear()
        st.rerun()


st.title("Coffee orders")
new, files, chat = st.tabs(["Order", "Files", "Chat"])

with new:
    name = st.text_input("Name")
    size = st.selectbox("Size", list(PRICES))
    extras = st.multiselect("Extras", ["Milk", "Sugar", "Cream"])
    cups = st.slider("Cups", 1, 5)
    away = st.checkbox("Take away")
    pay = st.radio("Payment", ["Cash", "Card"], horizontal=True)
    st.write(f"Total: {(PRICES[size] + len(extras)) * cups} by {pay.lower()}, {'to go' if away else 'to stay'}")
    if st.button("Add"):
        if name:
            orders.append(f"{name}: {size}")
        else:
            st.error("A name is required")
    if st.button("Brew"):
        with st.spinner("Brewing"):
            time.sleep(2)
        st.warning("Out of beans")

with files:
    if sheet := st.file_uploader("Order sheet"):
        st.write(f"Lines read: {len(sheet.readlines())}")
    st.download_button("Export", "\n".join(orders), "orders.txt")

with chat:
    if question := st.chat_input("Ask the barista"):
        st.chat_message("assistant").write(f"You asked: {question}")

with st.sidebar:
    for order in orders:
        st.text(order)
    if st.button("Clear"):
        confirm()
